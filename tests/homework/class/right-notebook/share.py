total = stock.agg(F.sum("sold")).collect()[0][0]
result = stock.select("item", F.col("sold") / total)
