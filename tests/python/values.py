import math
import os
from datetime import date, datetime, timedelta
from decimal import Decimal


def show(attempt):
    try:
        print(repr(attempt()))
    except Exception as error:
        print(type(error).__name__)


for text, form in [
    ("2024-1-5", "%Y-%m-%d"), ("24-01-05", "%Y-%m-%d"), ("2024-01-05 ", "%Y-%m-%d"), (" 2024-01-05", "%Y-%m-%d"),
    ("2024- 1-05", "%Y-%m-%d"), ("2024-01- 5", "%Y-%m-%d"), ("+2024-01-05", "%Y-%m-%d"), ("2024-02-30", "%Y-%m-%d"),
    ("2024131", "%Y%m%d"), ("2024111", "%Y%m%d"), ("0000-01-01", "%Y-%m-%d"), ("68", "%y"), ("69", "%y"), ("5", "%y"),
    ("2024-01-0510:00", "%Y-%m-%d %H:%M"), ("2024-01-05   10:00", "%Y-%m-%d %H:%M"), ("2024t10", "%YT%H"),
    ("10:00:00.5", "%H:%M:%S.%f"), ("10:00:00", "%H:%M:%S.%f"), ("00.1234567", "%S.%f"), ("00,25", "%S,%f"), ("12", "%f"),
    ("12:30", "%I:%M"), ("12:30 AM", "%I:%M %p"), ("12:30 pm", "%I:%M %p"), ("03:30 PM", "%I:%M %p"),
    ("03:30 PM", "%H:%M %p"), ("15:30 AM", "%H:%M %p"), ("13", "%I"), ("24", "%H"), ("60", "%S"), ("PM", "%p"),
    ("jan 5", "%b %d"), ("January 5", "%b %d"), ("Jan 5", "%B %d"), ("SEPTEMBER", "%B"), ("02-29", "%m-%d"),
    ("Mon 2024-01-05", "%a %Y-%m-%d"), ("Friday", "%A"), ("Fri", "%A"), ("2024 60", "%Y %j"), ("2023 366", "%Y %j"),
    ("2024-01-05", "%F"), ("5", "%-d"), ("5", "%e"), ("5%", "%d%%"), ("5%", "%d%"), ("(5).", "(%d)."), ("5x", "%d."),
]:
    print(text, form, end=" ")
    show(lambda: datetime.strptime(text, form))
for text in ["2024-01-05", "20240105", "2024-1-5", " 2024-01-05", "2024-0105", "2024-13-01", "2024-01-05T10"]:
    show(lambda: date.fromisoformat(text))
for text in ["2024-01-05", "2024-01-05T10", "2024-01-05 10:30", "2024-01-05 10:30:15.25", "2024-01-05T00:00:00,1234567"]:
    show(lambda: datetime.fromisoformat(text))

day = date(2024, 1, 31)
show(lambda: (day + timedelta(hours=47), day - timedelta(hours=1), day + timedelta(hours=-1), day - date(2023, 1, 1)))
show(lambda: date(9999, 12, 31) + timedelta(1))
show(lambda: day.replace(month=2))
show(lambda: (day == datetime(2024, 1, 31), day.strftime("%j %U %W %a %b %y %I %p"), f"{day:%d/%m}", f"{day}"))
show(lambda: day < datetime(2024, 1, 31))
show(lambda: (timedelta(200000, 0, 1) + timedelta(0, 0, 2), timedelta(hours=5) % timedelta(hours=2)))
show(lambda: (timedelta(microseconds=5) / 2, timedelta(microseconds=3) * 0.5, timedelta(0.1), timedelta(-1, 1) // 7))
show(lambda: (str(-timedelta(hours=1)), (-timedelta(hours=1)).seconds, abs(timedelta(-2)), timedelta(1) / timedelta(7)))

show(lambda: [round(v) for v in (0.5, 1.5, -2.5)] + [round(2.675, 2), round(25, -1), round(-0.04, 1), round(1e22, -21)])
show(lambda: (-7 // 2, -7 % 2, 7 % -2, -7.5 // 2, -7.5 % 2, 1 // 0.1, 1 % 0.1, -0.0 // 1, 0.0 // -1, -1 // -5.0))
show(lambda: (divmod(-7, 2), 2**-1, -(2**2), 7 >> 1, -7 >> 1, True + True, abs(-0.0), abs(True), int(-1.9)))
show(lambda: (2**53 + 1 == 2.0**53, 2**53 + 1 > 2.0**53, (2**53 + 1) / 3, (10**20 + 1) / 7, 1 < math.inf))
show(lambda: (sum([0.1] * 10), max(1, 1.0), min(True, 1), math.isclose(1, math.inf), math.isclose(0, 0)))
show(lambda: math.exp(1000))
show(lambda: (Decimal("1.10") * 3, Decimal(1) / 3, round(Decimal("2.5")), Decimal("0.1") == 0.1))
for text in ["1_000", "1__0", "_1", "1_", " -5 ", "+5", "1.0", "", "1_0.5", "1e3", "-inf"]:
    show(lambda: int(text))
    show(lambda: float(text))

show(lambda: f"{1234.5:,.2f} {-5:05} {5:+} {0.125:.2f} {0.5:.0%} {1e16} {1e-5} {True:>3} {'a':*^4} {12345.678:.3}")
show(lambda: f"{math.inf:F} {math.nan:E} {255:x} {1e6:g} {100.0:g} {-0.0:.1f} {'ab':.1} {None!s:>5} {3:e} {1234567:_}")
show(lambda: "%5s|%-5d|%05.1f|%05r|%d|%+d|%%|%x" % ("a", 1, -2.25, "b", 2.9, 3, 255))
show(lambda: ("a\rb\r\nc\n\nd\n".splitlines(), " a  b ".split(), "a,,b".split(","), "it's 1st".title(), "-5".zfill(4)))
show(lambda: ("ab".center(5, "*"), "abc".replace("", "-"), "abc".count(""), "ß".upper(), "12".isdigit(), "B" < "a"))
show(lambda: ("a" * True, False * [1], "abc".startswith(("x", "a"))))
show(lambda: "abc".startswith(["a"]))
show(lambda: "a".ljust(3, "xy"))
show(lambda: f"{'1000':,}")
show(lambda: sum(["a"], ""))
show(lambda: dict(**{"a": 1}, **{"a": 2}))

words = ["bb", "a", "cc", "d"]
show(lambda: (sorted(words, key=len, reverse=True), max(words, key=len), min(words, key=len), sorted([(1, "b"), (1, "a")])))
show(lambda: sorted([1, None]))
show(lambda: (words[::-1], words[-9:2], words[3:0:-2], words[5:], "hello"[-2:], (1, 2, 3)[::2]))
show(lambda: (range(10)[2:8:3], range(0, 10, 2)[::-1], list(range(5)[7:]), range(3) == range(0, 3), range(3) == [0, 1, 2]))


def fail(error):
    raise error


for error in [KeyError("a"), ValueError("a", 1), ValueError(), IndexError("a: b"), NotImplementedError("later")]:
    try:
        fail(error)
    except LookupError as caught:
        print("lookup", caught, repr(caught))
    except RuntimeError as caught:
        print("runtime", caught)
    except Exception as caught:
        print("other", caught, isinstance(caught, ValueError), isinstance(caught, TypeError))

print(os.path.join("data", "a.csv"), os.path.join("data/", "b", "/c"), os.path.join("", "d", ""))
