# For systems that cadquery's wheels do not fit, such as RHEL and Rocky 8. See docs/clusters.md.
# Python 3.12 is the newest on which these were found to resolve together.
name: spare3d
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cadquery=2.8
  - pythonocc-core=7.9
  - cairo
  - fontconfig
  - pip
  - uv>=0.10
