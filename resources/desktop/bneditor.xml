<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bayesian-network">
    <comment>Bayesian network</comment>
    <icon name="bneditor"/>
    <glob pattern="*.bif"/>
    <glob pattern="*.bif.gz"/>
  </mime-type>
</mime-info>
