package retouche.omegat;

import java.awt.Window;
import java.io.IOException;
import java.util.Map;

import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.util.Language;

/** Fills the machine translation pane. OmegaT's base classes are avoided: they differ between versions. */
public final class Translator implements IMachineTranslation {
    private static final String NAME = "Retouche";

    // The pane asks for the name just after the text and on the same thread, and prints it underneath.
    private final ThreadLocal<String> caption = ThreadLocal.withInitial(() -> NAME);

    @Override
    public String getName() {
        return caption.get();
    }

    @Override
    public boolean isEnabled() {
        return Settings.enabled();
    }

    @Override
    public String getTranslation(Language from, Language to, String source) {
        caption.remove();
        try {
            Suggestion suggestion = suggest(from, to, source);
            Notices.clear();
            if (suggestion.target.trim().isEmpty()) {
                return null;
            }
            caption.set(NAME + ": " + suggestion.description);
            return suggestion.target;
        } catch (IOException failure) {
            // OmegaT would only write an exception to its log.
            Notices.status(failure.getMessage());
            return null;
        }
    }

    /** Nothing is kept, because a colleague may have confirmed a better wording since. */
    @Override
    public String getCachedTranslation(Language from, Language to, String source) {
        return null;
    }

    // OmegaT's preferences window calls the next three. Version 3.6 has neither the window nor the methods.

    public void setEnabled(boolean enabled) {
        Settings.setEnabled(enabled);
    }

    public boolean isConfigurable() {
        return true;
    }

    public void showConfigurationUI(Window parent) {
        new SettingsDialog(parent).setVisible(true);
    }

    private static Suggestion suggest(Language from, Language to, String source) throws IOException {
        SourceTextEntry active = Plugin.EDITOR.activeEntry();
        boolean isActive = active != null && active.getSrcText().equals(source);
        Map<String, Object> request = Requests.about(from, to, source, isActive ? active.getKey() : null);
        request.put("memories", ProjectChoice.of(Core.getProject()).memories);
        // The segment that was confirmed a moment ago is often this one's best match.
        Plugin.OUTBOX.awaitBriefly();
        return new Suggestion(source, Settings.server().post("/suggest", request));
    }
}
