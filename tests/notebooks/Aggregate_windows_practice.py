# Databricks notebook source
from pyspark.sql.functions import *
from pyspark.sql import Window

# COMMAND ----------

data = [
    {"plot": "east", "week": 1, "crop": "beans", "kg": 4.5},
    {"plot": "east", "week": 2, "crop": "peas", "kg": 2.0},
    {"plot": "east", "week": 3, "crop": "beans", "kg": 6.25},
    {"plot": "west", "week": 1, "crop": "kale", "kg": 3.0},
    {"plot": "west", "week": 2, "crop": "kale", "kg": 3.5},
    {"plot": "west", "week": 4, "crop": "leeks", "kg": 7.0},
]
harvest = spark.createDataFrame(data)
harvest.printSchema()

# COMMAND ----------

# DBTITLE 1,min / max / avg without groupBy
w = Window.partitionBy("plot")
harvest.withColumns({
    "lightest": min("kg").over(w),
    "heaviest": max("kg").over(w),
    "mean_kg": round(avg("kg").over(w), 2),
}).display()

# COMMAND ----------

# MAGIC %md count distinct is not allowed over a window, so take the size of a set

# COMMAND ----------

harvest.select("plot", "crop", size(collect_set("crop").over(w)).alias("kinds")).distinct().show()

# COMMAND ----------



# COMMAND ----------

# DBTITLE 1,centred frame
harvest.selectExpr("plot", "week", "kg", "sum(kg) over (partition by plot order by week rows between 1 preceding and 1 following) as around").display()

# COMMAND ----------

# MAGIC %python
# MAGIC display(harvest.select("plot", "week", nth_value("crop", 2).over(w.orderBy("week"))))
