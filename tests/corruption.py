"""Seeded damage to a file's bytes."""

import random


def corrupted(original, seed):
    chance, data = random.Random(seed), bytearray(original)
    at, span = chance.randrange(len(data)), chance.randint(1, 8)
    match seed % 5:
        case 0:
            del data[at:]
        case 1:
            data[at] ^= 1 << chance.randrange(8)
        case 2:
            data[at : at + span] = chance.choice([b"\xff", b"\x7f", b"\0"]) * span
        case 3:
            del data[at : at + span]
        case 4:
            start = chance.randrange(len(data))
            data[at : at + span] = original[start : start + span]
    return bytes(data)
