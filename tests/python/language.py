import math, sys, itertools, functools, operator
from collections import namedtuple
from datetime import date, datetime, timedelta
from decimal import Decimal, ROUND_HALF_UP
from typing import List, Optional

print(1, 2.0, 1e16, 1e15, 1.5e-5, 0.1 + 0.2, -0.0, float("nan"), None, True, 2**70, -sys.maxsize - 1, sep=" | ")
print(7 // 2, -7 // 2, -7 % 3, 7.5 // 2, -7.5 % 2, 2**-1, 7 / 2, divmod(7, -2), abs(-3), 1 < 2 < 2, ~5, 6 & 3)
print(round(2.5), round(3.5), round(2.675, 2), round(1234, -2), round(-0.2, 0), int(-3.9), int(" 12 "), float("1e3"))
print(["it's", 'say "x"', "a\nb\\", "é"], (1,), (), {1: [2], "k": (3, 4)}, set(), {3, 1, 2}, range(1, 9, 2))
x, name = 1234567.891, "Ada"
print(f"{x:,.2f}|{x:>14.1f}|{x:e}|{x:g}|{x:.3}|{0.256:.1%}|{42:05d}|{-42:+6}|{name:*^8}|{name!r}|{x=}|{name:{5}}|")
print("%s has %d, %5.1f%%, %-4s|%03d %r" % (name, 3.9, 12.34, "a", 7, "q"), "%(a)s" % {"a": 1})
print("{} {:>3} {n:.1f} {{}}".format("a", 2, n=3), "{1}{0}".format("x", "y"), format(5, "b"))
text = " Hello, wide world "
print(text.strip().upper(), text.split(), text.split(","), text.title(), text.replace("o", "0", 1), text[::-1], text[1:6])
print("-".join(["a", "b"]), "7".zfill(3), "ab".center(5, "."), "ab".startswith(("x", "a")), "b" in "abc", "=" * 3)
items = [3, 1, 2]
alias = items
alias += [0]
items.sort(reverse=True)
items.insert(1, 9)
first, *rest = items
print(alias, first, rest, items.pop(), items[-1], items[::2], items.index(2), [0] * 2, list(reversed(items)))
scores = dict(b=2, a=2)
scores.update({"c": 1})
scores.setdefault("d", 5)
del scores["d"]
print(scores, scores.items(), scores.get("z", 0), {**scores, "a": 0}, {v: k for k, v in scores.items()}, 1.0 in {1})
print(sorted(scores, key=scores.get), sorted(scores.items(), key=lambda p: (-p[1], p[0])), max(scores, key=scores.get))
print(list(zip("ab", range(5))), list(enumerate("ab", 1)), list(map(str.upper, "ab")), list(filter(None, [0, 1])))
print(sum(n * n for n in range(4)), any([]), all([]), min(3, 1), next((n for n in [1] if n > 1), None), {1, 2} - {2})
print([(a, b) for a in range(3) for b in range(a) if b], isinstance(True, int), type(x), type(name).__name__)


def counter(start=0, *more, step: int = 1, **named) -> Optional[List[int]]:
    def advance():
        nonlocal start
        start += step
        return start

    return [advance(), advance(), more, named]


print(counter(), counter(5, 6, step=2, z=1))
n = 0
while True:
    n += 1
    if n % 2:
        continue
    if n > 4:
        break
for n in []:
    pass
else:
    print("else", n)
for attempt in [lambda: 1 / 0, lambda: {}["k"], lambda: [][0], lambda: int("x")]:
    try:
        attempt()
    except (ZeroDivisionError, LookupError) as error:
        print(type(error).__name__, error)
    except Exception as error:
        print(repr(error))
    finally:
        print("finally", end=";\n")
try:
    assert n == 0, "not zero"
except AssertionError as error:
    print(error)
day, moment = date(2024, 2, 28), datetime(2024, 3, 1, 9, 5)
print(day + timedelta(days=2), [day, moment, moment - datetime(2024, 1, 1)], timedelta(hours=-1), day.weekday())
print(moment.strftime("%d %b %Y %H:%M"), f"{day:%Y/%m}", datetime.strptime("2024-05", "%Y-%m"), moment.isoformat())
print(date.fromisoformat("2024-01-31").replace(day=1), (date(2024, 3, 1) - day).days, timedelta(minutes=90).total_seconds())
price = Decimal("2.50")
print(price * 3, price + 1, price / 4, Decimal(1) / 3, Decimal("10.00") / 2, [price], f"{price:.1f}", price == 2.5)
print(Decimal("2.345").quantize(Decimal("0.01"), rounding=ROUND_HALF_UP), round(price, 1), Decimal("0E-18"), float(price))
print(math.sqrt(16), math.floor(-1.5), math.ceil(1.2), math.pi, functools.reduce(operator.mul, [2, 3], 4))
print(list(itertools.chain([1], "a")), list(itertools.product([1, 2], "a")), list(itertools.accumulate([1, 2, 3])))
Point = namedtuple("Point", "x y")
print(Point(1, y=2), Point(1, 2).y, Point(1, 2) == (1, 2))
