unit_tests += {'source': 'dynamic/wires.c'}
