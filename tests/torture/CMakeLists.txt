add_test(NAME torture COMMAND filch-torture --seed 1 --seconds 3 --flood 14)
add_test(NAME torture-plain COMMAND filch-torture-plain --seed 1000000 --seconds 2 --flood 14)
set_tests_properties(torture torture-plain PROPERTIES PROCESSORS 2)
filch_label_runtime_test(torture-plain filch-torture-plain)

filch_add_test(regressions regressions.c)
