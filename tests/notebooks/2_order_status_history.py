# Databricks notebook source
# MAGIC %pip install matplotlib

# COMMAND ----------

# MAGIC %md
# MAGIC ### Order journeys
# MAGIC - build the path of each order
# MAGIC - time each step

# COMMAND ----------

from pyspark.sql.functions import *
from pyspark.sql.window import *

events = [('A7', 'placed', '2024-11-01'), ('A7', 'packed', '2024-11-02'), ('A7', 'shipped', '2024-11-05'),
          ('B2', 'placed', '2024-11-03'), ('B2', 'cancelled', '2024-11-04'),
          ('C9', 'placed', '2024-11-04')]
df = spark.createDataFrame(events, ['order_id', 'status', 'on_date'])
df = df.withColumn('on_date', col('on_date').cast('date'))
df.show()

# COMMAND ----------

# DBTITLE 1,path so far
win = Window.partitionBy('order_id').orderBy('on_date')
df.withColumn('path', concat_ws(' > ', collect_list('status').over(win))).display()

# COMMAND ----------

# DBTITLE 1,days in each status
df1 = df.withColumn('days', datediff(lead('on_date').over(win), col('on_date')))
# df1.show()
df1.display()

# COMMAND ----------

import matplotlib.pyplot as plt
df1.groupBy('status').agg(avg('days').alias('days')).toPandas().plot.bar(x='status', y='days')
plt.show()

# COMMAND ----------



# COMMAND ----------

# DBTITLE 1,current status
df.selectExpr('order_id', 'last(status) over (partition by order_id order by on_date rows between unbounded preceding and unbounded following) as current_status').distinct().display()
