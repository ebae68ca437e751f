def test_spark(dataset, algorithm, profiler, spark):
    profiler(spark)
