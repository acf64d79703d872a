<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hloscope-session">
    <comment>hloscope session</comment>
    <icon name="hloscope"/>
    <glob pattern="*.hloscope"/>
  </mime-type>
  <mime-type type="text/x-hlo">
    <comment>XLA HLO module</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.hlo"/>
    <magic priority="50">
      <match type="string" offset="0" value="HloModule "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-hlo-proto">
    <comment>XLA HLO proto</comment>
    <glob pattern="*.hlo.pb"/>
  </mime-type>
</mime-info>
