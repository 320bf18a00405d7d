"""The moments of a cron schedule."""

import time
from collections.abc import Iterator
from datetime import datetime

from symptomrank.errors import InputError


def ticks(cron: str) -> Iterator[None]:
    """Yields at once, then at each moment due, in local time. Moments that pass during a run are skipped."""
    from cronsim import CronSim, CronSimError

    while True:
        try:
            next(CronSim(cron, datetime.now()))
        except (CronSimError, StopIteration) as error:
            raise InputError(
                f"Can't follow the schedule '{cron}': {str(error) or 'it is never due'}. "
                "Give minute, hour, day, month and weekday, such as '*/15 * * * *'."
            ) from None
        yield
        due = next(CronSim(cron, datetime.now()))
        # In short sleeps, since a laptop's clock jumps when its lid opens.
        while (left := (due - datetime.now()).total_seconds()) > 0:
            time.sleep(min(left, 10))
