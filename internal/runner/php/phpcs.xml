<?xml version="1.0"?>
<ruleset name="probe">
  <file>probe</file>
  <rule ref="PSR12"/>
  <rule ref="Generic.PHP.Syntax"/>
  <rule ref="Generic.Files.LineLength">
    <properties>
      <property name="lineLimit" value="140"/>
    </properties>
  </rule>
</ruleset>
