"""How to compile, with OpenVINO's common settings translated."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ovrun._errors import UnsupportedError

if TYPE_CHECKING:
    from ovrun._native import Value

# Many requests of one thread each give the most throughput.
THREADS_BY_HINT = {"LATENCY": 0, "THROUGHPUT": 1}


@dataclass(frozen=True)
class Options:
    device: str
    precision: str
    threads: int
    profile: bool
    config: tuple[str, ...]
    calibration: tuple[Value, ...] = ()


def read_options(
    device: str,
    config: Mapping[str, Any],
    precision: str | None,
    threads: int | None,
    profile: bool,
) -> Options:
    """The keywords win over the settings. The device refuses any setting that it does not know."""
    settings = {key: setting_text(value) for key, value in config.items()}
    hint = settings.pop("PERFORMANCE_HINT", "LATENCY")
    if hint not in THREADS_BY_HINT:
        raise UnsupportedError(f"PERFORMANCE_HINT must be LATENCY or THROUGHPUT, not {hint!r}")
    set_threads = int(settings.pop("INFERENCE_NUM_THREADS", 0))
    set_precision = settings.pop("INFERENCE_PRECISION_HINT", "f32")
    is_counted = settings.pop("PERF_COUNT", "NO").upper() in ("YES", "TRUE")
    return Options(
        device="CPU" if device.upper() == "AUTO" else device,
        precision=precision or set_precision,
        threads=threads or THREADS_BY_HINT[hint] or set_threads,
        profile=profile or is_counted,
        config=tuple(f"{key}={value}" for key, value in settings.items()),
    )


def setting_text(value: object) -> str:
    if isinstance(value, bool):
        return "YES" if value else "NO"
    return str(value)
