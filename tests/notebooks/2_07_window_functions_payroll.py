# Databricks notebook source
# MAGIC %md
# MAGIC # 07 - Window functions
# MAGIC
# MAGIC Unlike `groupBy`, a window keeps every row.

# COMMAND ----------

# DBTITLE 1,Create DataFrame
staff_data = [(1, "Kitchen", "chef", 4200), (2, "Kitchen", "porter", 2300), (3, "Kitchen", "baker", 3100),
              (4, "Front", "host", 2600), (5, "Front", "waiter", 2600), (6, "Front", "manager", 3900),
              (7, "Office", "clerk", 3000)]
staff_df = spark.createDataFrame(staff_data, "id int, dept string, role string, salary int")
display(staff_df)

# COMMAND ----------

# DBTITLE 1,Aggregates over a partition
from pyspark.sql.window import Window
from pyspark.sql.functions import avg, col, dense_rank, max, min, round

dept = Window.partitionBy("dept")
staff_df.withColumn("avg", round(avg("salary").over(dept), 1))\
    .withColumn("min", min("salary").over(dept))\
    .withColumn("max", max("salary").over(dept)).display()

# COMMAND ----------

# MAGIC %md
# MAGIC #### Second highest salary in each department

# COMMAND ----------

ranked_df = staff_df.withColumn("dr", dense_rank().over(dept.orderBy(col("salary").desc())))
display(ranked_df.filter(ranked_df.dr == 2))

# COMMAND ----------

staff_df.createOrReplaceTempView("staff")

# COMMAND ----------

# DBTITLE 1,Same idea in SQL
# MAGIC %sql
# MAGIC with ranked as (
# MAGIC   select *, dense_rank() over (partition by dept order by salary desc) as dr
# MAGIC   from staff
# MAGIC )
# MAGIC select dept, role, salary from ranked where dr = 1

# COMMAND ----------


