"""A real browser with a mouse and keys: headless Chromium, driven over a pipe.

    with Browser(tmp_path, page) as browser:
        browser.click("button", "Zoom out")
        assert browser.evaluate("document.title") == "pmukit profile"
"""
import json
import os
import select
import subprocess

OPTIONS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
           "--disable-background-networking", "--disable-component-update", "--disable-sync",
           "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
           *["--no-sandbox"] * (os.geteuid() == 0)]
MIDDLE = """(() => {
  const part = [...document.querySelectorAll(%s)].find(each => each.textContent === %s);
  part.scrollIntoView({block: 'center'});
  const box = part.getBoundingClientRect();
  return {x: box.x + box.width / 2, y: box.y + box.height / 2};
})()"""


class Browser:
    def __init__(self, folder, page, width=1200):
        self.folder, self.page, self.width = folder, page, width
        self.session, self.number, self.unread = None, 0, b""
        self.events = []

    def __enter__(self):
        # It reads its commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec timeout 300 chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *OPTIONS,
             f"--user-data-dir={self.folder / 'browser'}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.resize(self.width)
        self.call("Page.navigate", url=self.page.as_uri())
        while self.evaluate("location.protocol + document.readyState") != "file:complete":
            self.evaluate("new Promise(done => setTimeout(done, 20))")
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait()
        self.process.stdout.close()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 200)[0], "the browser is silent"
            more = self.process.stdout.read(1 << 20)
            assert more, "the browser has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.number += 1
        message = {"id": self.number, "method": method, "params": parameters,
                   **({"sessionId": self.session} if self.session else {})}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.number:
            self.events.append(answer)
        assert "error" not in answer, answer
        return answer["result"]

    def evaluate(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def resize(self, width):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=900,
                  deviceScaleFactor=1, mobile=False)
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def point(self, selector, text):
        """Moves the mouse to the first element with exactly that text."""
        place = self.evaluate(MIDDLE % (json.dumps(selector), json.dumps(text)))
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        return place

    def click(self, selector, text):
        place = self.point(selector, text)
        for step in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=step, button="left", clickCount=1, **place)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def press(self, key):
        for step in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=step, key=key)
