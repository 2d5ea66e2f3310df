import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;

/**
 * Times Weka's J48 on many two-class problems over one training set.
 *
 * <p>Arguments: training and test ARFF files whose last column is a placeholder class {0,1}, and a
 * file with a line for each problem and a character for each training row: 0, 1, or - to leave it
 * out. Prints a line of test probabilities of class 1 for each problem, then the CPU seconds of
 * one pass over the problems, as the mean of a second or more of passes.
 *
 * <p>The time is that of this thread inside Weka's fitting and scoring. Start-up, warm-up, reading,
 * relabelling and the JVM's compiler and garbage threads are all left out, in Weka's favour.
 */
public class PairModels {
    private static final long WARM_UP_NANOSECONDS = 3_000_000_000L;
    private static final long LEAST_NANOSECONDS = 1_000_000_000L;
    private static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    private static long nanoseconds = 0;

    public static void main(String[] arguments) throws Exception {
        Instances training = read(arguments[0]);
        Instances test = read(arguments[1]);
        List<String> problems = Files.readAllLines(Path.of(arguments[2]));
        for (int turn = 0; nanoseconds < WARM_UP_NANOSECONDS; turn++) {
            score(relabel(training, problems.get(turn % problems.size())), test);
        }
        nanoseconds = 0;
        double[][] probabilities = new double[problems.size()][];
        int passes = 0;
        for (; nanoseconds < LEAST_NANOSECONDS; passes++) {
            for (int problem = 0; problem < probabilities.length; problem++) {
                probabilities[problem] = score(relabel(training, problems.get(problem)), test);
            }
        }
        for (double[] line : probabilities) {
            System.out.println(Arrays.toString(line).replaceAll("[\\[\\],]", ""));
        }
        System.out.println(nanoseconds / 1e9 / passes);
    }

    private static Instances read(String path) throws Exception {
        try (FileReader reader = new FileReader(path)) {
            Instances rows = new Instances(reader);
            rows.setClassIndex(rows.numAttributes() - 1);
            return rows;
        }
    }

    private static Instances relabel(Instances training, String labels) {
        Instances rows = new Instances(training, labels.length());
        for (int row = 0; row < labels.length(); row++) {
            if (labels.charAt(row) != '-') {
                Instance copy = (Instance) training.instance(row).copy();
                copy.setClassValue(labels.charAt(row) - '0');
                rows.add(copy);
            }
        }
        return rows;
    }

    private static double[] score(Instances training, Instances test) throws Exception {
        long start = CLOCK.getCurrentThreadCpuTime();
        J48 tree = new J48();
        tree.buildClassifier(training);
        double[] probabilities = new double[test.numInstances()];
        for (int row = 0; row < probabilities.length; row++) {
            probabilities[row] = tree.distributionForInstance(test.instance(row))[1];
        }
        nanoseconds += CLOCK.getCurrentThreadCpuTime() - start;
        return probabilities;
    }
}
