import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import javax.swing.SwingUtilities;

import org.omegat.core.Core;
import org.omegat.core.CoreEvents;
import org.omegat.core.data.IProject;
import org.omegat.core.data.PrepareTMXEntry;
import org.omegat.core.data.ProjectFactory;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.core.data.TMXEntry;
import org.omegat.filters2.master.PluginUtils;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.gui.main.IMainWindow;
import org.omegat.util.Preferences;
import org.omegat.util.ProjectFileStorage;
import org.omegat.util.RuntimePreferences;

/**
 * OmegaT without its window: its own plugin loader, projects, filters and events, with this class in the editor's
 * place. Each line of input is a command and each line of output an answer, as URL-encoded words.
 */
public class Driver extends Core {
    private static final List<String> notices = new CopyOnWriteArrayList<>();
    private static IMachineTranslation translator;
    private static SourceTextEntry active;

    public static void main(String[] arguments) throws Exception {
        var answers = System.out;
        System.setOut(System.err);
        RuntimePreferences.setConfigDir(arguments[0]);
        PluginUtils.loadPlugins(new HashMap<>());
        initializeConsole(new HashMap<>());
        setMainWindow(recordingWindow());
        for (Class<?> found : PluginUtils.getMachineTranslationClasses()) {
            if (found.getName().startsWith("retouche.")) {
                translator = (IMachineTranslation) found.getConstructor().newInstance();
            }
        }
        var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = commands.readLine()) != null;) {
            var words = Arrays.stream(line.split(" ", -1)).map(word -> URLDecoder.decode(word, UTF_8));
            List<String> answer = obey(words.toArray(String[]::new));
            SwingUtilities.invokeAndWait(() -> { }); // OmegaT delivers its events there.
            answer.forEach(word -> answers.print(URLEncoder.encode(word, UTF_8) + " "));
            answers.println();
        }
        System.exit(0);
    }

    private static List<String> obey(String[] words) throws Exception {
        switch (words[0]) {
        case "prefer":
            Preferences.setPreference(words[1], words[2]);
            break;
        case "open":
            ProjectFactory.loadProject(ProjectFileStorage.loadProjectProperties(new File(words[1])), false);
            break;
        case "close":
            ProjectFactory.closeProject();
            break;
        case "choose":
            choose(Arrays.asList(words).subList(2, words.length), words[1].isEmpty() ? null : words[1]);
            break;
        case "activate":
            active = getProject().getAllEntries().get(Integer.parseInt(words[1]) - 1);
            CoreEvents.fireEntryActivated(active);
            break;
        case "commit":
            var entry = new PrepareTMXEntry();
            entry.source = active.getSrcText();
            entry.translation = words[1];
            getProject().setTranslation(active, entry, true, words[2].isEmpty() ? null : TMXEntry.ExternalLinked.xAUTO);
            break;
        case "pane":
            return pane();
        case "notices":
            var shown = new ArrayList<>(notices);
            notices.clear();
            return shown;
        case "unload":
            PluginUtils.unloadPlugins();
            break;
        default:
            throw new IllegalArgumentException(words[0]);
        }
        return List.of();
    }

    /** The calls that the machine translation pane makes, in its order. */
    private static List<String> pane() throws Exception {
        if (!translator.isEnabled()) {
            return List.of();
        }
        var from = getProject().getProjectProperties().getSourceLanguage();
        var to = getProject().getProjectProperties().getTargetLanguage();
        String text = translator.getCachedTranslation(from, to, active.getSrcText());
        text = text != null ? text : translator.getTranslation(from, to, active.getSrcText());
        return text == null ? List.of() : List.of(text, translator.getName());
    }

    /** What the dialog's OK button does. */
    private static void choose(List<String> memories, String sendTo) throws Exception {
        Class<?> choice = translator.getClass().getClassLoader().loadClass("retouche.omegat.ProjectChoice");
        var make = choice.getDeclaredConstructor(List.class, String.class);
        Method save = choice.getDeclaredMethod("save", IProject.class);
        AccessibleObject.setAccessible(new AccessibleObject[] {make, save}, true);
        save.invoke(make.newInstance(memories, sendTo), getProject());
    }

    private static IMainWindow recordingWindow() {
        Class<?>[] kinds = {IMainWindow.class};
        return (IMainWindow) Proxy.newProxyInstance(IMainWindow.class.getClassLoader(), kinds, (window, method, given) -> {
            String shown = Arrays.deepToString(given);
            if (shown.contains("Retouche")) {
                notices.add((method.getName().equals("displayErrorRB") ? "dialog " : "status ") + shown);
            }
            return null;
        });
    }
}
