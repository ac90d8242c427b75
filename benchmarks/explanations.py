"""Count the explanations' lines that the pixel checker rejects, and the planted faults it detects.

python -m benchmarks.explanations RELEASE... [--solids PATH]
"""

import argparse
from collections import defaultdict

import spare3d
from tests.tasks.test_reasons import (
    LOCATION_FAULTS,
    OTHER_FAULTS,
    create_checkers,
    detect_planted_faults,
    get_text,
)

FAULT_STRIDE = 3  # faults are planted in every third question


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="+")
    parser.add_argument("--solids", help="the STEP files of the releases that use any")
    arguments = parser.parse_args()
    detections: dict[str, list[bool]] = defaultdict(list)
    for path in arguments.releases:
        release = spare3d.Release(path)
        checkers = create_checkers(release, release.library(arguments.solids))
        line_count, error_count = 4 * len(checkers), 0
        while checkers:
            checker = checkers.pop()  # each holds its renderings until it is released
            for error in checker.find_errors(get_text(checker)):
                question = checker.question
                print(f"{question.id}, {question.style.name} at {question.size} px: {error}")
                error_count += 1
            if len(checkers) % FAULT_STRIDE == 0 and "rectangle" not in get_text(checker):
                for name, mutate in (LOCATION_FAULTS | OTHER_FAULTS).items():
                    is_location = name in LOCATION_FAULTS
                    detections[name] += detect_planted_faults([checker], mutate, is_location)
        print(f"{path}: {error_count} of {line_count} lines rejected")
    for name, outcomes in detections.items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)} detected")


if __name__ == "__main__":
    main()
