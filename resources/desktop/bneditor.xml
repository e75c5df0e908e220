<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bayesian-network">
    <comment>Bayesian network</comment>
    <icon name="bneditor"/>
    <glob pattern="*.bif"/>
    <glob pattern="*.bif.gz"/>
    <glob pattern="*.xdsl"/>
    <glob pattern="*.dne"/>
    <glob pattern="*.dnet"/>
    <glob pattern="*.oobn"/>
    <glob pattern="*.cmpx"/>
    <glob pattern="*.xmlbif"/>
    <glob pattern="*.bifxml"/>
    <glob pattern="*.xbif"/>
    <glob pattern="*.uai"/>
    <glob pattern="*.net" weight="40"/>
  </mime-type>
</mime-info>
