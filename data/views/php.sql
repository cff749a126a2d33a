-- What PHP was doing, from the events of its LTTng extension: ttop --views php.sql TRACE

-- One lane for each depth, which makes a flame chart.
CREATE VIEW php_functions AS
SELECT lane || ' #' || depth AS lane, ts, dur, json_extract(fields, '$.funcname') AS label, thread
FROM spans('ust_php:function_entry', 'ust_php:function_exit');

-- Requests, compiling, executing and calling, of which the innermost shows.
CREATE VIEW php_phases AS SELECT lane, ts, dur, label, thread FROM spans('ust_php:*_entry', 'ust_php:*_exit');
