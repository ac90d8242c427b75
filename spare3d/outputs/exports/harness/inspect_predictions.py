"""Inspect's logs as predictions for `spare3d score`: `python predictions.py LOG... > FILE`."""

import json
import sys
from collections.abc import Iterable
from typing import Any

from inspect_ai.log import read_eval_log_samples

from spare3d.outputs.exports.harness.inspect_outputs import has_reply


def predictions(logs: Iterable[Any]) -> list[dict[str, Any]]:
    """A request that failed is no reply, and a retry's log repeats the replies before it."""
    found = {
        sample.id: {"answer": sample.output.completion, "stop": sample.output.stop_reason}
        for log in logs
        for sample in read_eval_log_samples(log, all_samples_required=False)
        if has_reply(sample.output)
    }
    return [{"id": id, **found[id]} for id in sorted(found)]


if __name__ == "__main__":
    for each in predictions(sys.argv[1:]):
        print(json.dumps(each))
