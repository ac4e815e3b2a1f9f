def loud(value):
    print("evaluated", value)
    return value


def show(attempt):
    try:
        print(attempt())
    except Exception as error:
        print(type(error).__name__)


# In-place operators change a list, a set or a dict, and replace anything else.
a = b = [1]
a += (2,)
a += "c"
a *= 2
a += a
print(b, a is b)
a *= 0
a = a + [1]
print(a, b)
a = b = {1, 2, 3}
a |= {4}
a &= {1, 2, 4}
a -= {1}
a ^= {2, 5}
a -= set()
print(sorted(b), a is b)
a ^= a
print(b)
a = b = {"x": 1}
a |= {"y": 2}
a |= [("x", 3)]
a.update(z=4)
print(b)
for a in [(1,), "a", 2, 1.5]:
    b = a
    a *= 2
    a += b
    print(a, b)

# The target is evaluated once, and read before the operand.
totals = {"k": 1}
loud(totals)[loud("k")] += loud(2)
rows, places = [[0], [0]], [0, 1]
rows[places.pop()] += [5]
print(totals, rows, places)
stack = [1, 2, 3]
stack[0] += stack.pop()
print(stack)
pair = ([1], 2)


def extend_pair():
    pair[0] += [2]


show(extend_pair)
print(pair)


class Counter:
    step = 2
    double = step * 2
    shared = []

    def __init__(self):
        self.n = 0


step, counters = 100, [Counter(), Counter()]
first, last = counters
counters.pop().n += 1
last.shared += [1]
last.step += 1
print(len(counters), first.n, last.n, first.shared, first.step, last.step, Counter.double)


# Arguments and defaults.
def grow(items, more=[]):
    items += [0]
    more += items
    return more


mine = []
print(grow(mine), grow(mine), mine)
grid = [[0]] * 2
grid[0] += [1]
copy = grid[:]
copy[0].append(2)
copy.append([])
print(grid, copy)
lists = dict.fromkeys("ab", [])
lists["a"].append(1)
union = b = {1}
union = union.union()
union.add(2)
print(lists, b)

# Closures read a variable when they run.
print([f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]])


def counter():
    n = 0

    def bump():
        nonlocal n
        n += 1
        return n

    return bump


bump = counter()
print(bump(), bump(), counter()())
found = "outer"


def search():
    return [found for v in [0, 2] if (found := v)], found


print(search(), (lambda: (found := 1))(), found)
try:
    1 / 0
except ArithmeticError as problem:
    pass
show(lambda: problem)

# Of equal keys, the first stays.
table = {1: "int", 1.0: "float"}
table[True] = "bool"
print(table, {1, 1.0}, {1.0} | {1}, {0: 0} | {False: 1})
table = {"a": 1, "b": 2}
table["a"] = table.pop("a")
print(table)

# A class's attributes are in sight in its body, but not in its functions.
from dataclasses import dataclass
import os

size = 1


class Box:
    size = 2
    seen = lambda self: size
    sizes = [size for _ in range(size)]

    def default(self, given=size):
        return given

    @property
    def fixed(self):
        return 0


@dataclass(frozen=True)
class Point:
    x: int


def move(point):
    point.x += 1


def unfix(box):
    box.fixed = 1


def shared_default():
    @dataclass
    class Bag:
        items: list = []


print(Box().seen(), Box.sizes, Box().default())
show(lambda: unfix(Box()))
show(shared_default)
try:
    move(Point(1))
except AttributeError:
    print("frozen")
os.environ["FRAMEWALK_TEST"] = "set"
print(os.environ["FRAMEWALK_TEST"])
