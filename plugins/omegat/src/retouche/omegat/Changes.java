package retouche.omegat;

import java.util.HashMap;
import java.util.Map;

import org.omegat.core.data.IProject;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;
import org.omegat.util.Preferences;

/** Tells what the user has translated since the project was opened from what they only passed through. */
final class Changes {
    private final IProject project;
    private final Map<Object, String> known = new HashMap<>();

    // All are noted now: a fast typist has changed an entry before its activation is announced.
    Changes(IProject project) {
        this.project = project;
        for (SourceTextEntry entry : project.getAllEntries()) {
            note(entry, project.getTranslationInfo(entry));
        }
    }

    /** The entry's translation if it is the user's own and new since the last call, or else null. */
    String take(SourceTextEntry entry) {
        TMXEntry stored = project.getTranslationInfo(entry);
        String before = note(entry, stored);
        String target = stored.translation;
        if (target == null || target.equals(before) || target.trim().isEmpty()) {
            return null;
        }
        // Neither from tm/auto, nor a colleague's in a team project.
        boolean isOwn = stored.linked == null && Settings.author().equals(stored.changer);
        return isOwn && !isPrefilled(entry, target) ? target : null;
    }

    /** Repetitions share their default translation. An alternative one belongs to its entry. */
    private String note(SourceTextEntry entry, TMXEntry stored) {
        boolean isAlternative = stored.isTranslated() && !stored.defaultTranslation;
        return known.put(isAlternative ? entry.getKey() : entry.getSrcText(), stored.translation);
    }

    /** OmegaT can put the source or a marked fuzzy match in an entry, and stores it even if it is not touched. */
    private static boolean isPrefilled(SourceTextEntry entry, String target) {
        String mark = Preferences.getPreference(Preferences.BEST_MATCH_EXPLANATORY_TEXT).trim();
        return target.equals(entry.getSrcText()) || (!mark.isEmpty() && target.startsWith(mark));
    }
}
