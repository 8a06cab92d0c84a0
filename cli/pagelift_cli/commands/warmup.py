"""The `warmup` command."""

from __future__ import annotations

from pagelift.config.settings import Settings
from pagelift.runtime.pool import local_pool
from pagelift.runtime.prepare import warm_stages
from pagelift_cli import display


def warm_up(settings: Settings) -> None:
    stages = settings.stages_in_use()
    one_per_device = len(settings.device.split(","))
    with local_pool(settings, one_per_device, None, display.is_verbose()) as pool, display.progress() as bars:
        for done, stage in enumerate(stages):
            bars.update("warmup", f"preparing {stage} ({done + 1} of {len(stages)})", done, len(stages))
            for ready in warm_stages(settings, pool, [stage]):
                run = ready.run
                line = f"{stage}: {run.model} on {run.backend}, {run.device}, {run.precision}, shape {ready.shape}"
                print(display.harmless(f"{line}: {ready.state} in {ready.seconds:.1f} s"), flush=True)
