<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-dxil">
    <comment>Compiled Direct3D shader</comment>
    <glob pattern="*.dxil"/>
  </mime-type>
</mime-info>
