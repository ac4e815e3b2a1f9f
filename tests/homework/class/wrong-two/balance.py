# by SOMEONE
df = spark.read.csv("payments.csv")
result = df.select("account", "day", F.sum("amount").over(Window.orderBy("day")).alias("balance"))
right = df.select("account", "day", F.sum("amount").over(Window.partitionBy("account").orderBy("day")))
right.show()
