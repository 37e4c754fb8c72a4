#!/bin/bash
# Usage: sbatch survey.slurm ./survey periods.tsv curves/*.csv
# Build first, with the cluster's MPI: PCC_CXX=mpicxx pcc-c++ -std=c++20 -O2 survey.cpp -o survey
# If the job is preempted, Slurm starts it again, and the survey goes on from its last result.
#SBATCH --job-name=survey
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=01:00:00
#SBATCH --requeue
srun --kill-on-bad-exit "$@"
