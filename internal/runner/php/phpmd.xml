<?xml version="1.0"?>
<ruleset name="probe">
  <description>Unused and undefined names. The runners' interfaces fix the listeners' parameters.</description>
  <rule ref="rulesets/unusedcode.xml">
    <exclude name="UnusedFormalParameter"/>
  </rule>
  <rule ref="rulesets/cleancode.xml/UndefinedVariable"/>
  <rule ref="rulesets/cleancode.xml/MissingImport"/>
  <rule ref="rulesets/cleancode.xml/DuplicatedArrayKey"/>
</ruleset>
