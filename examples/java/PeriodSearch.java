import java.util.Arrays;
import java.util.Random;

/** Finds the period of a made-up light curve. The heavy loop is in periodogram.cpp. */
public class PeriodSearch {
  static {
    System.loadLibrary("periodogram");
  }

  /** How well a sine fits at each of step, 2 * step, ... count * step cycles a day. */
  static native double[] periodogram(double[] days, double[] magnitudes, double[] weights, double step, int count);

  public static void main(String[] arguments) {
    double trueHours = 7.25, error = 0.05, step = 2e-4;
    Random random = new Random(1);
    double[] days = random.doubles(250, 0, 1000).toArray();
    double[] magnitudes = Arrays.stream(days)
        .map(day -> 16 + 0.2 * Math.sin(2 * Math.PI * 24 * day / trueHours) + error * random.nextGaussian())
        .toArray();
    double[] weights = new double[days.length];
    Arrays.fill(weights, 1 / (error * error));

    double[] power = periodogram(days, magnitudes, weights, step, 120_000);
    int best = 0;
    for (int f = 1; f < power.length; ++f) {
      if (power[f] > power[best]) best = f;
    }
    double hours = 24 / (step * (best + 1));
    System.out.printf("period  %.5f hours%n", hours);
    if (Math.abs(hours - trueHours) > 1e-3) throw new AssertionError("that is not the data's period");
  }
}
