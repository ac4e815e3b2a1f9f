from pyspark.sql import SparkSession, Window, functions as F

if __name__ == "__main__":
    spark = SparkSession.builder.getOrCreate()
    s = spark.read.csv("/home/me/data/scores.csv", header=True, inferSchema=True)
    t = spark.read.option("header", True).csv("C:\\data\\Teams.csv")
    best = s.withColumn("most", F.max("points").over(Window.partitionBy("team_id"))).where("points = most")
    answer = best.join(t, t.id == best.team_id).select("player", "name")
    s.show()
    print(answer.count())
