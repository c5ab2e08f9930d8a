<View className="termloop">
  <Style>
    .termloop .heading { display: flex; justify-content: space-between; gap: 24px; }
    .termloop .lsf-richtext__container { font-size: 14px; overflow-wrap: anywhere; }
    .termloop .title { flex: none; font-weight: 600; }
    .termloop .quiet { opacity: .7; }
    .termloop .lsf-labels { margin: 12px 0 0 8px; }
    /* Display "1" in place of the hotkey list, whose shift+1 is the digit on AZERTY. */
    .termloop .lsf-label__hotkey { font-size: 0; }
    .termloop .lsf-label__hotkey::after { content: "1"; font-size: 13px; }
    .termloop .lsf-label + .lsf-label { pointer-events: none; }
    .termloop .lsf-label + .lsf-label .lsf-label__hotkey { display: none; }
    .termloop .passage { margin: 12px 0 20px; }
    .termloop .passage .lsf-richtext__container { font-size: 19px; line-height: 2; unicode-bidi: plaintext; }
    @media (max-width: 700px) {
      /* Label Studio's own layout: give the task the full width, and put Skip and Submit on a row of their own. */
      .lsf-label-view__table { display: none !important; }
      .lsf-menu-header { overflow: auto hidden; }
      .lsf-editor { width: 100%; }
      .lsf-editor .lsf-sidepanels__wrapper { flex: none; max-height: 30vh; overflow: auto; }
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
    <View className="title"><Text name="title" value="$title"/></View>
    <View className="quiet"><Text name="document" value="$document"/></View>
  </View>
  <Labels name="terms" toName="passage">
    <Label value="Term" hotkey="1,shift+1" background="#d98e00"/>
    <!-- Without a hotkey, Label Studio would assign 1: it does not detect a key inside a hotkey list. -->
    <Label value="Accepted" hotkey="2" background="#3d9160"/>
  </Labels>
  <View className="passage"><Text name="passage" value="$passage" granularity="word"/></View>
  <View className="quiet">
    <Text name="keys" value="Missed term: press 1, then drag over it. Wrong guess: click it, then Backspace. Ctrl+Enter submits."/>
  </View>
  <View style="display: none"><TextArea name="termloop_shown" toName="passage"/></View>
</View>
