from pyspark.sql import SparkSession, Window, functions as F

spark = SparkSession.builder.appName("homework").getOrCreate()
df = spark.createDataFrame([("2026-01-01", "z", 5), ("2026-01-02", "z", 6)], ["day", "account", "amount"])
df = df.withColumn("day", F.to_date("day"))
df.show()
w = Window.partitionBy("account").orderBy("day")
result = df.select("account", "day", F.sum("amount").over(w).alias("balance"))
result.filter("account = 'z'").show()
assert result.count() == 2
spark.stop()
