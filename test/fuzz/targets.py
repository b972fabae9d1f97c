"""The machines that programs are compiled for and run on."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Target:
    name: str
    weight: int
    """How often it is chosen."""
    processors: tuple[str, ...]
    """A flag for each."""
    flags: tuple[str, ...] = ()
    runner: tuple[str, ...] = ()


def _emulated(name: str, cpu: str, *processors: str) -> Target:
    flags = (f"--target={name}-linux-gnu", "-static")
    return Target(name, 1, processors, flags, (f"qemu-{name}", "-cpu", cpu))


# SSE keeps the x87's extra precision out of the results.
_32_BITS = ("--target=i686-linux-gnu", "-static", "-msse2", "-fforce-enable-int128")
# With longer vectors, even stock clang's code gives wrong results under qemu 7.2.
_SVE = "max,sve-default-vector-length=16"

TARGETS = {
    target.name: target
    for target in (
        Target("host", 12, ("-march=native", "-march=native", "-march=x86-64", "-mavx2")),
        Target("i686", 2, ("-msse2", "-mavx2"), _32_BITS),
        # Big-endian.
        _emulated("s390x", "max", "-march=z10", "-march=z14"),
        _emulated("aarch64", _SVE, "-march=armv8-a", "-march=armv8.2-a+sve"),
    )
}


def choose(random: Random) -> Target:
    targets = list(TARGETS.values())
    return random.choices(targets, [each.weight for each in targets])[0]
