-- Each MPI rank's time in MPI calls: ttop --views mpi.sql TRACE
-- It expects events such as mpi:mpi_send_entry and mpi:mpi_send_exit.
CREATE VIEW mpi AS SELECT lane, ts, dur, label, thread FROM spans('mpi:mpi_*_entry', 'mpi:mpi_*_exit');
