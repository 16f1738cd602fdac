"""The library's cost in firmware: instructions per pass, and flash."""
from support import BUILD, firmware, run

TARGETS = {"region_vs_hand": 2.0, "firmware_min_bytes": 4096, "firmware_full_bytes": 12288}


def image_bytes(level: int) -> int:
    elf = firmware.build("r5-thumb", BUILD / f"size{level}.elf", "bench/firmware/size.c",
                         optimise="-Os", flags=f"-DLEVEL={level}")
    firmware.emulate("r5-thumb", elf)
    text, data = run("arm-none-eabi-size", elf).stdout.splitlines()[1].split()[:2]
    return int(text) + int(data)


def measure() -> dict[str, float]:
    elf = firmware.build("r5", BUILD / "edges.elf", "bench/firmware/edges.c")
    loop, hand, region, nested = map(int, firmware.emulate("r5", elf).split())
    bare, least, full = map(image_bytes, range(3))
    return {
        "region_vs_hand": (region - loop) / (hand - loop),
        "region_instructions": region - loop,
        "nested_region_instructions": nested - loop,
        "hand_instructions": hand - loop,
        "firmware_min_bytes": least - bare,
        "firmware_full_bytes": full - bare,
    }
