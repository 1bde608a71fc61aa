# `nitless env serve` speaks the protocol under /openenv. The Dockerfile's `env` stage runs it.
spec_version: 1
name: nitless
version: 0.1.0
description: Find and fix the faults in a program. Fixes are checked, and false alarms cost.
type: space
runtime: fastapi
port: 7860
tasks:
  - {id: lint-fix, difficulty: easy}
  - {id: bug-detect, difficulty: medium}
  - {id: security-audit, difficulty: hard}
validation:
  reward:
    range: [0.0, 1.0]
    oracle_tolerance: 0.05
    floor_margin: 0.1
  resources:
    cpu: 2.0
    memory_mb: 1024
    disk_mb: 2048
    episode_timeout_s: 300.0
  capabilities:
    verifier:
      kind: reward_channel
  types:
    tags: [code-review]
