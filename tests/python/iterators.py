from functools import reduce
from itertools import accumulate, chain, combinations, pairwise, product


def loud(value):
    print("made", value)
    return value


def show(attempt):
    try:
        print(attempt())
    except Exception as error:
        print(type(error).__name__)


# Nothing is worked out before it is asked for.
k = 1
late = [map(lambda v: v * k, [1, 2]), (v * k for v in [1, 2]), filter(lambda v: v > k, [2, 9])]
k = 5
print([list(each) for each in late])
unread = (1 / v for v in [0])
items = map(loud, [1, 2, 3])
print("before", next(items), "after")
for v in (loud(v) for v in "ab"):
    print("got", v)
print(list(zip(map(loud, [1, 2]), map(loud, "ab"))))
print(max(map(loud, [1, 2]), key=lambda v: loud(-v)), reduce(lambda a, b: loud(a + b), map(loud, [1, 2, 3])))
print(next(accumulate(map(loud, [1, 2]))), next(pairwise(map(loud, [1, 2, 3]))), next(chain(map(loud, [7, 8]))))
print(next(enumerate(map(loud, [4, 5]), start=1)), next(chain.from_iterable(loud([v]) for v in [1, 2])))

# The first source is evaluated at once, and the others late.
xs, ys = [1, 2], [10]
pairs = ((x, y) for x in xs for y in ys if x < k)
xs, ys = [3], [20, 30]
print(list(pairs))
show(lambda: (v for v in 5))

# They stop early.
print(any(1 / v > 0 for v in [1, 0]), all(1 / v < 0 for v in [1, 0]), 1.0 in (1 / v for v in [1, 0]))
print(next(v for v in range(10**12) if v > 2), next(filter(None, [0, "", 3])), any(map(loud, [0, 1, 2])))
items = iter([1, 2, 3, 4, 5, 6])
print(2 in items, any(v > 2 for v in items), 9 not in zip(items, [0]), list(items))
items = iter(range(5))
for v in items:
    if v == 1:
        break
print(list(items), list(items), next(items, "none"))

# Each item is given once.
items = iter(range(7))
print(list(zip(items, items)), iter(items) is items)
items = iter("abcd")
print([(v, next(items)) for v in items])
squares = (v * v for v in range(4))
print(sum(squares), sum(squares), bool(squares))
first, *rest = map(str, range(3))
print(first, rest, *reversed(rest), "-".join(v for v in rest), dict(zip(rest, range(9))), sorted(v for v in rest))
print(list(product(iter("ab"), [1])), list(combinations(iter("abc"), 2)), list(zip()), list(map(pow, [2, 3], iter([2]))))

# They see changes to their source.
xs = [1, 2]
watchers = [iter(xs), enumerate(xs), zip(xs, "abcd"), (v for v in xs), reversed(xs), chain(xs)]
xs[0] = 7
xs.append(3)
print([list(each) for each in watchers])
items = iter(xs)
print(list(items), xs.append(4), list(items))
for at, v in enumerate(xs):
    if v == 7:
        xs.remove(v)
    print(at, v)
seen = []
seen.extend(v for v in [1, 2, 1, 3, 2] if v not in seen)
seen += (v for v in [4, 4] if v not in seen)
counts = {}
counts.update((v, counts.get(v, 0) + 1) for v in "aab")
print(seen, counts)
keys, values, entries = counts.keys(), counts.values(), counts.items()
counts["c"] = 0
print(keys, values, entries, len(keys), "c" in keys, keys == {"c", "b", "a"}, list(reversed(counts)))
for key, value in entries:
    counts["c"] = 9
    print(key, value)
show(lambda: [counts.pop(key) for key in counts])
numbers = {1, 2}
show(lambda: [numbers.add(v + 10) for v in numbers])

# Their errors.
failing = (1 // v for v in [0, 1])
show(lambda: next(failing))
show(lambda: next(failing))
failing = map(lambda v: 1 // v, [0, 1])
show(lambda: next(failing))
show(lambda: next(failing))
show(lambda: list(next(iter([])) for _ in [1]))
show(lambda: list(map(lambda v: next(iter(v)), [[1], [], [2]])))
show(lambda: list(zip([1, 2], [1], strict=True)))
show(lambda: list(zip([1], [1, 2], strict=True)))
show(lambda: list(zip([1], [2], strict=True)))
show(lambda: reversed({1}))
show(lambda: reversed(iter([1])))
show(lambda: len(iter([1])))
show(lambda: next([1]))
itself = (next(itself) for _ in [1])
show(lambda: next(itself))
print([type(each).__name__ for each in (map(str, []), zip(), filter(None, []), enumerate([]), (v for v in []))])
