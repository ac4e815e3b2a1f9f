# Databricks notebook source
# MAGIC %md
# MAGIC ## Stock ledger
# MAGIC Running balance per SKU, with a reorder warning.

# COMMAND ----------

# MAGIC %pip install matplotlib

# COMMAND ----------

# DBTITLE 1,Create the table
# MAGIC %sql
# MAGIC DROP TABLE IF EXISTS stock_moves;
# MAGIC
# MAGIC CREATE TABLE IF NOT EXISTS stock_moves (
# MAGIC   move_id INT,
# MAGIC   sku STRING COMMENT 'stock keeping unit',
# MAGIC   kind STRING,
# MAGIC   qty INT
# MAGIC );

# COMMAND ----------

# MAGIC %sql
# MAGIC INSERT INTO stock_moves (move_id, sku, kind, qty) VALUES
# MAGIC (1, 'BOLT', 'IN', 100), (2, 'NUT', 'IN', 60), (3, 'BOLT', 'OUT', 45), (4, 'BOLT', 'OUT', 40),
# MAGIC (5, 'NUT', 'OUT', 55), (6, 'BOLT', 'IN', 80), (7, 'NUT', 'IN', 10)

# COMMAND ----------

# DBTITLE 1,Running balance
import pyspark.sql.functions as F
from pyspark.sql import Window

REORDER_AT = 20
moves = spark.read.table("stock_moves")
signed = F.when(F.col("kind") == "IN", F.col("qty")).otherwise(-F.col("qty"))
w = Window.partitionBy("sku").orderBy("move_id").rowsBetween(Window.unboundedPreceding, Window.currentRow)

ledger = moves.withColumn("balance", F.sum(signed).over(w)).withColumn("reorder", F.col("balance") < REORDER_AT)
ledger.createOrReplaceTempView("ledger")
display(ledger)

# COMMAND ----------

# DBTITLE 1,Drop from the peak
# MAGIC %sql
# MAGIC SELECT sku, move_id, balance,
# MAGIC        MAX(balance) OVER (PARTITION BY sku ORDER BY move_id) - balance AS below_peak
# MAGIC FROM ledger
# MAGIC ORDER BY sku, move_id

# COMMAND ----------

import matplotlib.pyplot as plt

ledger.filter("sku = 'BOLT'").toPandas().plot(x="move_id", y="balance", drawstyle="steps-post")
plt.show()
