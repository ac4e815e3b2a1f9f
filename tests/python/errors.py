from pyspark.errors import AnalysisException, PySparkException, PySparkTypeError
from pyspark.sql import SparkSession, Window, functions as F

spark = SparkSession.builder.master("local[1]").getOrCreate()
df = spark.createDataFrame([(1, 10), (2, None)], "id int, x int")
w = Window.orderBy("id")

for attempt in [
    lambda: F.ntile(None),
    lambda: F.ntile("many"),
    lambda: F.ntile(F.lit(2)),
    lambda: F.lag("x", 1.0),
    lambda: F.lag("x", F.lit(1)),
    lambda: w.rowsBetween(-1, "1"),
    lambda: w.rangeBetween(None, 0),
    lambda: w.rowsBetween(-1, F.lit(1)),
    lambda: w.rowsBetween(0, 2**31),
    lambda: df.nothing,
    lambda: df.select("nothing"),
    lambda: df.filter("x >"),
    lambda: df.join(df, "id", "sideways"),
    lambda: df.select(F.col("id") / 0).collect(),
    lambda: df.select(F.lit("a").cast("int")).collect(),
    lambda: spark.createDataFrame([(1,)], ["a", "b"]),
    lambda: spark.createDataFrame([(1,)], "a double"),
    lambda: spark.createDataFrame([], ["a"]),
]:
    try:
        attempt()
    except Exception as error:
        classes = [TypeError, ValueError, PySparkTypeError, PySparkException, AnalysisException]
        print(type(error).__name__, [isinstance(error, each) for each in classes])
