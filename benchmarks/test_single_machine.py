def test_single_machine(dataset, algorithm, profiler, engine):
    profiler(engine)
