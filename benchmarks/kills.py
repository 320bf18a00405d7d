"""Interrupt index, learn, forget and optimize at seeded moments. Each must end as an unbroken run does.

python -m benchmarks.kills --kills 50 --full-disks 5
"""

import argparse
import sys
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

from symptomrank import SymptomRankError
from tests.crashes.course import STEPS, run_course
from tests.crashes.trials import FULL_DISK, KILLS, can_fill_a_disk, trial


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--full-disks", type=int, default=5)
    parser.add_argument("--sentences", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=0, help="the first trial's seed")
    args = parser.parse_args()
    if args.full_disks and not can_fill_a_disk():
        parser.error("a full disk needs `unshare --mount`, which is not allowed here: pass --full-disks 0")

    seeds, failures = range(args.seed, args.seed + args.kills + args.full_disks), 0
    with TemporaryDirectory() as home:
        course = run_course(Path(home), args.sentences)
        for seed in seeds:
            name = STEPS[seed % len(STEPS)]
            fault = KILLS[seed % len(KILLS)] if seed < args.seed + args.kills else FULL_DISK
            try:
                outcome = f"exit {trial(course[name], fault, seed)}, recovered"
            except (AssertionError, CalledProcessError, SymptomRankError) as error:
                outcome, failures = f"FAILED: {error!r}", failures + 1
            print(f"seed {seed}: {fault} during {name}: {outcome}", flush=True)
    print(f"{len(seeds) - failures} of {len(seeds)} ended as an unbroken run does.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
