#!/usr/bin/env bash
# Starts `srsts train` on every host of a Cloud TPU pod or a Slurm job. See docs/pods.md.
#
#   scripts/launch.sh tpu NAME ZONE --config paper --workdir gs://BUCKET/run ...
#   sbatch --nodes 4 --gpus-per-node 8 --ntasks-per-node 8 scripts/launch.sh slurm --config ...
#
#SBATCH --signal=TERM@120
#SBATCH --requeue
set -euo pipefail

case ${1:-} in
  tpu)
    name=${2:?give the name of the TPU} zone=${3:?give its zone}
    shift 3
    # The remote shell gets one string, so each argument is quoted for it.
    train=$(printf '%q ' "${SRSTS:-srsts}" train --distributed "$@")
    exec gcloud compute tpus tpu-vm ssh "$name" --zone "$zone" --worker all \
      --command "nohup $train >> srsts.log 2>&1 < /dev/null &"
    ;;
  slurm)
    shift
    exec srun --kill-on-bad-exit "${SRSTS:-srsts}" train --distributed "$@"
    ;;
  *)
    echo "usage: $0 tpu NAME ZONE ARGUMENT... | slurm ARGUMENT..." >&2
    exit 2
    ;;
esac
