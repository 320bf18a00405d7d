# Adds torch, and the host's NVIDIA GPUs. It needs the NVIDIA Container Toolkit. See docs/docker.md.
#   docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build

x-gpu: &gpu
  build:
    args:
      EXTRAS: torch,${EXTRAS:-}
  deploy:
    resources:
      reservations:
        devices:
          - {driver: nvidia, count: all, capabilities: [gpu]}

services:
  indexer: *gpu
  api: *gpu
