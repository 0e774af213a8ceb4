# Both need slurm-hygiene on the PATH. Name the site file with: args: [--config=FILE]
- id: slurm-hygiene
  name: slurm-hygiene
  description: Check Slurm job scripts.
  entry: slurm-hygiene check --project
  language: system
  types: [text]
  require_serial: true  # a driver and its jobs must be seen together
- id: slurm-hygiene-fix
  name: slurm-hygiene --fix
  description: Check Slurm job scripts, and make the sure fixes.
  entry: slurm-hygiene check --project --fix
  language: system
  types: [text]
  require_serial: true
