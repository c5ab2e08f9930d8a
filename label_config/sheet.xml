<View className="termloop">
  <Style>
    /* Do not use the child combinator here: Label Studio HTML-escapes it, which invalidates the rule. */
    .termloop { display: flex; flex-direction: column; container-type: inline-size; }
    .termloop .heading {
      display: grid; grid-template-columns: auto 1fr auto; gap: 14px; padding: 4px 8px 4px 0; border-radius: 4px;
    }
    .termloop:has(.unticked) .heading { background: rgba(76, 95, 169, .16); }
    .termloop .lsf-richtext__container { font-size: 14px; }
    .termloop .title { font-weight: 600; }
    .termloop .keys { order: 2; opacity: .7; }
    .termloop .rows { display: grid; grid-template-columns: minmax(0, 1fr) 52px; margin: 2px 0 8px; }
    .termloop .rows .lsf-choices { display: grid; grid-template-rows: subgrid; grid-row: 1 / span 10; margin: 0; }
    .termloop .lsf-choice { display: grid; border-bottom: 1px solid rgba(128, 128, 128, .2); }
    .termloop .lsf-choice label { display: flex; align-items: center; width: 100%; height: 100%; }
    .termloop .lsf-choice .ant-checkbox + span { flex: 1; min-width: 0; }
    .termloop .lsf-choice .ant-checkbox { top: 0; }
    .termloop .lsf-choice sup { display: none; }
    .termloop kbd { font-size: 14px; font-weight: 400; opacity: .55; }
    .termloop .row {
      display: grid; grid-template-columns: 1.2em min(14em, 22vw) 1fr; gap: 10px; align-items: center;
      min-height: 44px; padding: 3px 8px 3px 0; font-size: 14px; font-weight: 400; line-height: 1.3; overflow-wrap: anywhere;
    }
    .termloop .row b { font-size: 15px; font-weight: 600; }
    .termloop .row small { display: block; font-size: 12px; opacity: .75; }
    .termloop .row mark { padding: 0 2px; border-radius: 2px; background: #ffe58f; color: #000; }
    .termloop .lsf-choices + .lsf-choices .ant-checkbox-inner { border-radius: 50%; }
    .termloop .lsf-choices + .lsf-choices .ant-checkbox-checked::after { display: none; }
    .termloop .lsf-choices + .lsf-choices .ant-checkbox-checked .ant-checkbox-inner {
      border-color: #b45f06 !important; background: #b45f06 !important;
    }
    .termloop .lsf-choices + .lsf-choices .ant-checkbox-checked .ant-checkbox-inner::after {
      content: "?"; inset: 0; width: auto; height: auto; border: 0; transform: none; display: block;
      color: #fff; font-size: 12px; font-weight: 700; line-height: 14px; text-align: center;
    }
    .termloop:has(.lsf-choices + .lsf-choices [name=r1]:checked) label:has([name=r1]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r2]:checked) label:has([name=r2]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r3]:checked) label:has([name=r3]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r4]:checked) label:has([name=r4]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r5]:checked) label:has([name=r5]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r6]:checked) label:has([name=r6]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r7]:checked) label:has([name=r7]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r8]:checked) label:has([name=r8]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r9]:checked) label:has([name=r9]):has(.row),
    .termloop:has(.lsf-choices + .lsf-choices [name=r10]:checked) label:has([name=r10]):has(.row) { opacity: .4; }

    /* The field precedes the rows in the DOM, and so in the tab order, but is displayed below them. */
    .termloop .missed { order: 1; }
    /* Where reading-flow is supported, the field also precedes Label Studio's header, task table and annotation tabs. */
    .app-wrapper, .lsf-content-wrapper, .lsf-label-view__content, .lsf-editor { reading-flow: source-order; }
    .lsf-content-wrapper, .lsf-content-wrapper__body, .lsf-label-view__lsf-wrapper, .lsf-wrapper { reading-order: -1; }
    .termloop .missed .ant-form-item-control-input-content { flex-direction: row; align-items: center; gap: 8px; }
    .termloop .missed .ant-form-item { margin: 0; }
    .termloop .missed [data-testid=textarea-counts] { display: none; }
    .termloop .missed [data-testid=textarea-submit-section] { width: auto; margin: 0; }
    .termloop .missed form { margin-bottom: 8px; }
    /* On a reopened sheet, Label Studio disables Update until a result changes, and text in the field is not a result. */
    .lsf-editor .lsf-controls:has([name=submit]:disabled) { grid-auto-columns: auto; }
    .lsf-editor:has(.missed form input:not(:placeholder-shown)) .lsf-controls:has([name=submit]:disabled)::before {
      content: "Press Enter in the field first"; align-self: center; padding: 4px 8px; border-radius: 4px;
      background: #ffe58f; color: #000; font-size: 14px; font-weight: 600; line-height: 1.2;
    }

    @container (max-width: 600px) {
      .termloop .heading { grid-template-columns: 1fr auto; gap: 4px 14px; }
      .termloop .heading .hint { grid-area: 2 / 1; }
      .termloop .heading .column { grid-area: 2 / 2; align-self: end; }
      .termloop .row { grid-template-columns: 1.2em minmax(0, 1fr); gap: 2px 6px; padding: 8px 0; }
      .termloop .row .sentence { grid-column: 1 / -1; }
    }
    @media (max-width: 700px) {
      /* Label Studio's own layout: give the task the full width, and put Skip and Submit on a row of their own. */
      .lsf-label-view__table, .lsf-sidepanels__wrapper { display: none !important; }
      .lsf-menu-header { overflow: auto hidden; }
      .lsf-editor { width: 100%; }
      .lsf-editor .lsf-sidepanels .lsf-sidepanels__content { display: flex; flex-direction: column; min-height: 0; }
      .lsf-editor .lsf-sidepanels .lsf-main-content { flex: 1; min-height: 0; padding-bottom: 0; }
      .lsf-editor .lsf-sidepanels .lsf-bottombar { position: static; flex: none; flex-wrap: wrap; height: auto; }
      .lsf-editor .lsf-bottombar__group { flex: 1 1 100%; min-width: 0; }
      .lsf-editor .lsf-bottombar__group:last-child { justify-content: end; padding: 0 0 4px 8px; }
      .lsf-editor .lsf-bottombar__group:last-child .lsf-bottombar__section { flex: 1; min-width: 0; }
      .lsf-editor .lsf-controls { display: flex; flex: 1; justify-content: end; min-width: 0; }
      .lsf-editor .lsf-controls button { width: auto; min-width: 40px; padding-inline: 12px; }
    }
  </Style>
  <View className="heading">
    <View className="title"><Text name="sheet" value="$title"/></View>
    <View className="hint"><Text name="hint" value="$hint"/></View>
    <View className="column"><Text name="column" value="Unsure"/></View>
  </View>
  <!-- Hotkeys do not fire in an input element. Tab leaves the field for its Add button, where they do. -->
  <View className="missed">
    <TextArea name="missed" toName="sheet" rows="1" editable="true" showSubmitButton="true"
              placeholder="A missed or corrected term, then Enter"/>
  </View>
  <View className="rows">
    <Choices name="ticks" toName="sheet" choice="multiple" value="$candidates"/>
    <Choices name="unsure" toName="sheet" choice="multiple" value="$unsure"/>
  </View>
  <View className="keys">
    <Text name="keys" value="Keys 1 to 0 flip a row. Q to P mark it unsure, which decides nothing. Tab enters and leaves the field. Ctrl+Enter submits."/>
  </View>
  <View style="display: none"><TextArea name="termloop_shown" toName="sheet"/></View>
</View>
