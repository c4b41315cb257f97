"""The parts of `bench`: a study is read, planned as jobs, run in workers, stored and tabulated."""
