# Databricks notebook source
# MAGIC %md
# MAGIC # Podcast charts
# MAGIC Set **top_n** in the widget bar, then run all.

# COMMAND ----------

# DBTITLE 1,Parameters
dbutils.widgets.text("top_n", "2", "Shows per category")
top_n = int(dbutils.widgets.get("top_n"))

# COMMAND ----------

from pyspark.sql import SparkSession, Window
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("charts").getOrCreate()

plays = spark.createDataFrame([
    {"category": "science", "title": "Moss Hour", "plays": 810},
    {"category": "science", "title": "Small Orbits", "plays": 1320},
    {"category": "science", "title": "Tide Tables", "plays": 455},
    {"category": "food", "title": "Second Helping", "plays": 990},
    {"category": "food", "title": "Crumb Report", "plays": 640},
    {"category": "food", "title": "Slow Soup", "plays": 215},
])
plays.printSchema()

# COMMAND ----------

# DBTITLE 1,Chart
chart = Window.partitionBy("category").orderBy(F.col("plays").desc())
result = (
    plays
    .withColumn("position", F.rank().over(chart))
    .filter(f"position <= {top_n}")
)
display(result)

# COMMAND ----------

# DBTITLE 1,Leader and runner-up beside every show
whole = chart.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
display(
    plays.withColumns({
        "leader": F.first("title").over(whole),
        "runner_up": F.nth_value("title", 2).over(whole),
    })
)

# COMMAND ----------

dbutils.notebook.exit("done")
