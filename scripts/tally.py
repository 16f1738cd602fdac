"""Adds up JUnit files, names what failed or was skipped, and ends with the totals."""
import argparse
import sys
from pathlib import Path
from xml.etree import ElementTree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--status", type=int, default=0, help="the exit status of the test run")
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()

    passed = failed = skipped = 0
    for path in sorted(file for folder in arguments.folders for file in folder.glob("*.xml")):
        for case in ElementTree.parse(path).iter("testcase"):
            name = f"{path.stem}: {case.get('name')}"
            failure = next((each for each in case if each.tag in ("failure", "error")), None)
            skip = case.find("skipped")
            if failure is not None:
                failed += 1
                print(f"FAILED {name}\n  {(failure.get('message') or failure.text or '')[:600]}")
            elif skip is not None:
                skipped += 1
                print(f"SKIPPED {name}: {skip.get('message', 'see its output')}")
            else:
                passed += 1
    # A program that crashed leaves no file, and must still count.
    if arguments.status != 0:
        failed = max(failed, 1)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
