stock = spark.createDataFrame([("pen", 1)]).toDF("item", "sold")
stock.createOrReplaceTempView("stock")
result = spark.sql("SELECT item, sold, sum(sold) OVER () AS total FROM stock")
result.selectExpr("item", "sold / total").show()
