"""The compiled inner loops. They release the GIL, and threads share the tables without locks."""

import math

import numpy as np
from numba import njit

# Reordering sums lets them be vectorised. NaN and infinity keep their meaning.
_compiled = njit(
    nogil=True, cache=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy"
)
_ZERO, _ONE, _LARGEST_LOGIT = np.float32(0), np.float32(1), np.float32(20)
# Knuth's 64-bit linear congruential generator. Only its high half is used.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_HALF = np.uint64(32)


@_compiled
def choose_senses(
    owners: np.ndarray,  # (occurrences,) rows of `centres`
    contexts: np.ndarray,  # (occurrences, places) rows of `table`, or -1
    table: np.ndarray,  # (words, width)
    origin: np.ndarray,  # (width,)
    centres: np.ndarray,  # (sense words, most senses, width) sums of unit context vectors
    used: np.ndarray,  # (sense words,) senses so far
    new_sense_below: float,
    learns: bool,
) -> np.ndarray:
    """(occurrences,) the sense with the nearest centre, or -1 where there is no context."""
    width = table.shape[1]
    senses = np.full(len(owners), -1, np.int32)
    context = np.empty(width, np.float32)
    for place in range(len(owners)):
        for k in range(width):
            context[k] = _ZERO
        for row in contexts[place]:
            if row >= 0:
                for k in range(width):
                    context[k] += table[row, k] - origin[k]
        square = _ZERO
        for k in range(width):
            square += context[k] * context[k]
        if square == _ZERO:
            continue
        scale = _ONE / np.float32(math.sqrt(square))

        owner = owners[place]
        count = used[owner]  # read once, as another thread may change it
        best, best_cosine = -1, -np.inf
        for sense in range(count):
            product = square = _ZERO
            for k in range(width):
                value = centres[owner, sense, k]
                product += value * context[k]
                square += value * value
            cosine = product * scale / math.sqrt(square + 1e-30)
            if cosine > best_cosine:
                best, best_cosine = sense, float(cosine)
        if learns and best_cosine < new_sense_below and count < centres.shape[1]:
            best = count
            used[owner] = count + 1
        if learns and best >= 0:
            # The sum points where the running mean does, and only directions are compared.
            for k in range(width):
                centres[owner, best, k] += scale * context[k]
        senses[place] = best
    return senses


@_compiled
def skip_gram(
    words: np.ndarray,  # (occurrences,) rows of `inputs` and `outputs`
    sentences: np.ndarray,  # (occurrences,)
    senses: np.ndarray,  # (occurrences,) rows of `inputs`, or -1
    reaches: np.ndarray,  # (occurrences,) words to predict on each side
    inputs: np.ndarray,  # (words + senses, width)
    outputs: np.ndarray,  # (words, width)
    noise: np.ndarray,  # rows of `outputs`, each as often as it is to be drawn
    negative: int,
    rate: np.float32,
    random: np.uint64,
) -> None:
    """Each occurrence learns to tell the words near it from noise.

    Where it has a sense, that vector and the outputs learn from each other. The word's global
    vector follows the same outputs without moving them, so that both lie in one space.
    """
    width = inputs.shape[1]
    targets = np.empty(negative + 1, np.int32)
    steps = np.empty(negative + 1, np.float32)
    change = np.empty(width, np.float32)
    for place in range(len(words)):
        reach = reaches[place]
        for other in range(max(place - reach, 0), min(place + reach + 1, len(words))):
            if other == place or sentences[other] != sentences[place]:
                continue
            targets[0], count = words[other], 1
            for _ in range(negative):
                random = random * _MULTIPLIER + _INCREMENT
                drawn = noise[((random >> _HALF) * np.uint64(len(noise))) >> _HALF]
                if drawn != targets[0]:
                    targets[count] = drawn
                    count += 1

            last_turn = 1 if senses[place] >= 0 else 0
            for turn in range(last_turn + 1):
                row = senses[place] if turn else words[place]
                # All the products first, so that the rows are fetched from memory together.
                for n in range(count):
                    target, logit = targets[n], _ZERO
                    for k in range(width):
                        logit += inputs[row, k] * outputs[target, k]
                    steps[n] = logit
                for n in range(count):
                    chance = _ONE / (_ONE + np.exp(min(-steps[n], _LARGEST_LOGIT)))
                    steps[n] = rate * ((_ZERO if n else _ONE) - chance)
                for k in range(width):
                    change[k] = _ZERO
                for n in range(count):
                    target, step = targets[n], steps[n]
                    if turn == last_turn:
                        for k in range(width):
                            value = outputs[target, k]
                            change[k] += step * value
                            outputs[target, k] = value + step * inputs[row, k]
                    else:
                        for k in range(width):
                            change[k] += step * outputs[target, k]
                for k in range(width):
                    inputs[row, k] += change[k]
