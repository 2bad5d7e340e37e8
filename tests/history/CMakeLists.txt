clbench_test(history_tests clbench_history)
clbench_embed(history_tests test version1.sql version1.json)
