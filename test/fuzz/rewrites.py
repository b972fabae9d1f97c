"""Edits to the text of a module that say what C cannot, or show what running it would not."""

import re
from random import Random

# Programs only load such a vector to store it again, so any type of its size will do.
_MOVE = re.compile(r"(%\S+) = load <([248]) x i16>|store <([248]) x i16> (%[^,]+)")
_SAME_SIZE = {
    2: ["{ i16, i8, i8 }", "[2 x i16]", "<32 x i1>", "i32", "<vscale x 4 x i8>"],
    4: ["{ i32, i32 }", "{ [2 x i16], i32 }", "<64 x i1>", "i64", "<vscale x 2 x i32>"],
    8: ["{ i64, i64 }", "{ i32, <2 x i16>, i64 }", "[4 x i32]", "i128", "<vscale x 4 x i32>"],
}
_FLAGGED = re.compile(
    r"= (add|sub|mul|shl|or) ((?:nuw |nsw |disjoint )+)i(8|16|32|64) ([-%\w.]+), ([-%\w.]+)"
)


def retype_moves(text: str, seed: int, scalable: bool) -> str:
    """Moves vectors of `i16` as aggregates, masks, integers or, with a `vscale` of 1, scalably."""

    def retype(move: re.Match[str]) -> str:
        loaded, name, lanes = move[1], move[1] or move[4], int(move[2] or move[3])
        types = [each for each in _SAME_SIZE[lanes] if scalable or "vscale" not in each]
        ty = Random(f"{seed} {name}").choice(types)
        return f"{name} = load {ty}" if loaded else f"store {ty} {name}"

    text = _MOVE.sub(retype, text)
    if "<vscale" in text:
        text = re.sub(r"^attributes #\d+ = {", r"\g<0> vscale_range(1,1)", text, flags=re.M)
    return text


def fix_vectors(text: str) -> str:
    """Undoes the scalable types, which a back end may not have."""
    return text.replace("<vscale x ", "<").replace(" vscale_range(1,1)", "")


def expose_poison(text: str) -> str:
    """Makes arithmetic that breaks a flag's promise give a wrong number, as poison may."""
    helpers: dict[str, str] = {}

    def call(found: re.Match[str]) -> str:
        opcode, flags, bits = found[1], found[2].split(), int(found[3])
        name = ".".join(["@checked", opcode, *flags, str(bits)])
        helpers.setdefault(name, _checked(name, opcode, flags, bits))
        return f"= call i{bits} {name}(i{bits} {found[4]}, i{bits} {found[5]})"

    return _FLAGGED.sub(call, text) + "".join(helpers.values())


def _checked(name: str, opcode: str, flags: list[str], bits: int) -> str:
    """A function that compares the operation with the same at twice the width."""
    ty, wide = f"i{bits}", f"i{2 * bits}"
    lines = [f"%result = {opcode} {ty} %a, %b", "%holds0 = or i1 true, true"]
    for number, flag in enumerate(flags):
        extend = "sext" if flag == "nsw" else "zext"
        exact = "add" if flag == "disjoint" else opcode
        lines += [f"%{x}{number} = {extend} {ty} %{x} to {wide}" for x in ("a", "b", "result")]
        lines += [
            f"%exact{number} = {exact} {wide} %a{number}, %b{number}",
            f"%same{number} = icmp eq {wide} %exact{number}, %result{number}",
            f"%holds{number + 1} = and i1 %holds{number}, %same{number}",
        ]
    lines += [
        f"%wrong = xor {ty} %result, 90",
        f"%value = select i1 %holds{len(flags)}, {ty} %result, {ty} %wrong",
        f"ret {ty} %value",
    ]
    return f"\ndefine internal {ty} {name}({ty} %a, {ty} %b) {{\n" + "\n".join(lines) + "\n}\n"
