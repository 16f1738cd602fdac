"""Reading what pmukit doctor writes as JSON."""
import json


def findings(text, *severities):
    """By check. Whatever is wrong must come with its fix."""
    report = json.loads(text)
    assert report["pmukit_doctor"] == 1
    assert report["can_count"] == all(each["severity"] != "problem" for each in report["findings"])
    assert all(each.get("fix") for each in report["findings"]
               if each["severity"] in ("warning", "problem"))
    return {each["check"]: f"{each['text']}; {each.get('fix', '')}"
            for each in report["findings"] if each["severity"] in severities}
