#!/bin/bash
#SBATCH --mem=10G
#SBATCH --time=5:00:00
# Holds 200M.
python3 -c "import time; held = b'x' * (200 << 20); time.sleep(1)"
