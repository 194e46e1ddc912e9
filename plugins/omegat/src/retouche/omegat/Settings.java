package retouche.omegat;

import org.omegat.util.Preferences;

/** What holds for every project. It is kept in OmegaT's preferences. */
final class Settings {
    static final String DEFAULT_ADDRESS = "http://127.0.0.1:8765";

    private static final String ENABLED = "allow_retouche_translate";
    private static final String ADDRESS = "retouche_address";
    private static final String KEY = "retouche_key";

    private Settings() {
    }

    static boolean enabled() {
        return Preferences.isPreference(ENABLED);
    }

    static void setEnabled(boolean enabled) {
        Preferences.setPreference(ENABLED, enabled);
    }

    static String address() {
        return Preferences.getPreferenceDefault(ADDRESS, DEFAULT_ADDRESS);
    }

    static String key() {
        return Preferences.getPreferenceDefault(KEY, "");
    }

    static Server server() {
        return new Server(address(), key());
    }

    static void save(boolean enabled, String address, String key) {
        setEnabled(enabled);
        Preferences.setPreference(ADDRESS, address.trim());
        Preferences.setPreference(KEY, key.trim());
        Preferences.save();
    }

    /** The name that OmegaT signs this user's translations with. */
    static String author() {
        String author = Preferences.getPreference(Preferences.TEAM_AUTHOR);
        return author.isEmpty() ? System.getProperty("user.name") : author;
    }
}
